"""The endpoints of the course. They are downloaded on demand, with `digitlab.course`."""
