"""What the public calls return: plain frozen data, from which `report` draws."""
