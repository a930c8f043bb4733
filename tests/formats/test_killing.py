from tests.formats.killing import survivors


def test_a_killed_save_leaves_the_old_file_or_the_new(tmp_path):
    assert survivors(tmp_path, 4).total() == 4
