"""The bundled lessons, installed as `conceptlearn.examples`."""
