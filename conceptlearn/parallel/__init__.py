"""Work spread over cores or machines."""
