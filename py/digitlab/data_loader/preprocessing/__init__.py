"""Converts imported images to one shape (`geometry`), range (`scaling`) and style (`modes`)."""
