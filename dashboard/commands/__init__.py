"""One module per subcommand of `crowdcore`."""
