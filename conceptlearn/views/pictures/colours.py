"""The palette. Each strong colour has a tint, for backgrounds."""

INK, GREY, RULE, PAPER, WHITE = "#1f2933", "#5f6b7a", "#c5ced8", "#f6f8fa", "#ffffff"
BLUE, GREEN, RED, AMBER = "#1d5fa8", "#1a7446", "#b42323", "#96590a"
TINTS = {BLUE: "#e0ecfa", GREEN: "#dff3e6", RED: "#fce5e3", AMBER: "#fdf0d2", GREY: "#e9edf2"}
