"""Java objects held through JPype. Importing this package imports nothing of JPype's."""
