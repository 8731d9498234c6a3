"""The bench of the stream FIFO and the skid buffer, and the smallest example of a bench."""
