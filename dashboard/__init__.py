"""The Crowdcore application: files, plots, pages and the command. Its modules are internal."""
