from idiovox.io.locate import Locator


def test_a_name_may_differ_in_case_but_not_in_spaces(tmp_path):
    (tmp_path / " a.wav").touch()
    (tmp_path / "b.wav").touch()
    locator = Locator(tmp_path)
    assert locator.child(tmp_path, "B.WAV") == tmp_path / "b.wav"
    assert locator.child(tmp_path, "a.wav") is None
