"""Step 1, for images only: from pixels to a foreground that is 0 on paper and 1 on strokes."""
