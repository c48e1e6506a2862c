"""What the fixtures are made of: the command runner, nodes, a proxy and Elastic's API model."""
