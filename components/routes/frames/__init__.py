"""The controls that corridors and bus lines share. Each goal fills them with its own figures."""
