"""One model client over two transports."""
