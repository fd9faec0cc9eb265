"""One Viewer per page. Views do not import each other."""
