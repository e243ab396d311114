"""From a name or an object to a source, which every public call works on."""
