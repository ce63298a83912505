"""Users' own tables: read them, encode them, label them, and write them back."""

from tsvm_lib.tables.encoder import TableEncoder
from tsvm_lib.tables.reading import load_table, read_table
from tsvm_lib.tables.table import Table
from tsvm_lib.tables.typed_files import table_from_frame

__all__ = ["Table", "TableEncoder", "load_table", "read_table", "table_from_frame"]
