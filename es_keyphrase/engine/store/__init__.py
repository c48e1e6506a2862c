"""What we keep in a cluster: the fields, the state and the models."""
