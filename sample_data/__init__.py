"""Small samples that ship with Crowdcore. README.md gives their origin."""
