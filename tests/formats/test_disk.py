import errno
import os

import pytest

from gridlab import disk
from gridlab.errors import Error


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "world.toml"
    path.write_text("old")
    return path


def assert_untouched(old):
    assert old.read_text() == "old"
    assert list(old.parent.iterdir()) == [old]


@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_full_disk_leaves_the_old_file_whole(old, monkeypatch, step):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, step, full)
    with pytest.raises(Error, match=r"world\.toml: no space left"):
        disk.write_text(old, "new")
    assert_untouched(old)


def test_an_interrupted_write_leaves_the_old_file_whole(old):
    def write():
        with disk.replacing(old) as file:
            file.write(b"half")
            file.flush()
            assert old.read_text() == "old"
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write()
    assert_untouched(old)


def test_a_read_only_file_is_not_replaced(old):
    old.chmod(0o444)
    with pytest.raises(Error, match="read-only"):
        disk.write_text(old, "new")
    assert_untouched(old)


def test_the_null_device_takes_an_output(old, monkeypatch):
    monkeypatch.chdir(old.parent)
    disk.write_text(os.devnull, "new")
    assert_untouched(old)


@pytest.mark.skipif(os.name != "nt", reason="only Windows refuses to replace an open file")
def test_a_file_that_another_program_holds_is_replaced_once_it_lets_go(old, monkeypatch):
    with open(old, "rb") as held:
        with pytest.raises(disk.WriteError, match=r"world\.toml: another program has it open\.$"):
            disk.write_text(old, "new")
        assert_untouched(old)
        monkeypatch.setattr(disk.time, "sleep", lambda seconds: held.close())
        disk.write_text(old, "new")
    assert old.read_text() == "new"


@pytest.mark.skipif(os.name == "nt", reason="needs links and POSIX modes")
def test_a_save_keeps_links_and_permissions(old):
    old.chmod(0o640)
    link = old.with_name("link.toml")
    link.symlink_to(old)
    disk.write_text(link, "new")
    assert link.is_symlink()
    assert (old.read_text(), old.stat().st_mode & 0o777) == ("new", 0o640)


@pytest.mark.parametrize(("name", "message"), [("nowhere/a.toml", "nowhere does not exist"), ("", "is a folder")])
def test_a_wrong_destination_is_named(tmp_path, name, message):
    with pytest.raises(Error, match=message):
        disk.write_text(tmp_path / name, "new")


@pytest.mark.parametrize("name", ["missing.toml", "", "a\0b"])
def test_a_wrong_source_is_named(tmp_path, name):
    with pytest.raises(Error, match="Cannot read"):
        disk.read_text(tmp_path / name)


def test_the_limit_on_bytes(old):
    os.truncate(old, 64 * 2**20 + 1)
    with pytest.raises(Error, match="limit of 64 MiB"):
        disk.read_bytes(old)
