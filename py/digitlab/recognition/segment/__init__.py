"""Step 2: from pen strokes or a foreground image to lines of located symbols."""
