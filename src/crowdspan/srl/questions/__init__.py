"""A question in plain English for every role of every roleset."""

from crowdspan.srl.questions.book import QuestionBook
from crowdspan.srl.questions.table import read_table, write_table

__all__ = ["QuestionBook", "read_table", "write_table"]
