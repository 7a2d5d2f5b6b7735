"""Step 3: from located symbols to normalised images and the labels that a network gives them."""
