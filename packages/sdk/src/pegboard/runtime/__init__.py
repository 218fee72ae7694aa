"""From a tool name and arguments to a `Result`: config, policy, the pipeline and `Board`."""
