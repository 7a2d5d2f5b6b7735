"""What the page calls. Each module holds plain functions whose first argument is the Session."""
