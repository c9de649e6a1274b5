"""The viewer. Views are plain objects that make rows and take actions; Textual shows them and brings the keys."""
