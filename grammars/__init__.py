"""The Lark grammars, installed as `conceptlearn.grammars`."""
