"""Records, with their notes where there are any, to the formats that people and other systems read."""
