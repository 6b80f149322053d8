"""One reader a file format. Each says how the engine is to read a file, or makes a tidy copy of it."""
