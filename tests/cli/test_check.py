def test_a_sound_file(command):
    assert command("check arch.concept") == (0, "No problems found.\n", "")


def test_every_error_is_reported(command):
    status, out, err = command("check -", "attribute h: number\npositive a [h = tall]\npostive a\npositive a { p(?x) }")
    assert (status, out) == (2, "3 errors, 0 warnings\n")
    assert [line.split(":")[1] for line in err.splitlines() if line.startswith("<stdin>")] == ["2", "3", "4"]


def test_a_likely_slip_is_only_a_warning(command):
    status, out, err = command("check arch.concept -", "positive arch { suports(a, b) }")
    assert (status, out) == (0, "0 errors, 1 warning\n")
    assert "warning" in err and "'supports'" in err
