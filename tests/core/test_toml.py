import pytest

from replyqa.core.errors import InvalidInput
from replyqa.core.toml import toml_read

MISTYPED = {
    "curly quotes": ("name = “Shop”", r"line 2, column 8.*left double quotation mark"),
    "a no-break space": ('name =\xa0"Shop"', r"line 2, column 7.*no-break space"),
    "a Chinese comma": ('knowledge = ["包邮"，"可退"]', r"line 2, column 18.*fullwidth comma"),
    "no value": ("name =", r"line 2, column 7\)\.$"),
}


@pytest.mark.parametrize(("line", "says"), MISTYPED.values(), ids=MISTYPED)
def test_a_character_that_only_looks_right_is_named(line, says):
    with pytest.raises(InvalidInput, match=says):
        toml_read(f'slug = "shop"\r\n{line}\r\n')
