import errno

import pytest

from tsvm_lib.cli.sweep.folder import open_folder


@pytest.mark.filterwarnings("ignore:.*flock")
def test_a_sweep_holds_its_folder_where_the_file_system_has_no_flock(tmp_path, monkeypatch):
    def unsupported(*arguments):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", unsupported)
    with open_folder(tmp_path), pytest.raises(OSError, match="another sweep"):
        open_folder(tmp_path).__enter__()
