"""A hidden row that passes a filter by date or rank was hidden by hand."""

import pytest
from lxml import etree

from fonte.readers.tables.filters import xlsx_filter


@pytest.mark.parametrize(
    ("rule", "passing", "filtered"),
    [
        ('<top10 val="2" filterVal="3.5"/>', "3.5", "2.5"),
        ('<top10 top="0" val="2" filterVal="3.5"/>', "2.5", "4"),
        ('<dynamicFilter type="aboveAverage" val="3"/>', "3.5", "3"),
        ('<dynamicFilter type="thisMonth" val="46266" maxVal="46296"/>', "2026-09-30 18:00:00", "2026-10-01"),
        ('<dynamicFilter type="Q2"/>', "2026-06-30", "2026-07-01"),
        ('<filters><dateGroupItem year="2026" month="3"/></filters>', "2026-03-09", "2026-04-09"),
        ('<customFilters><customFilter operator="lessThan" val="46266"/></customFilters>', "2026-08-31", "2026-09-01"),
    ],
)
def test_the_filter_explains_only_a_row_that_fails_it(rule, passing, filtered):
    xml = f'<autoFilter xmlns="x" ref="A1:A9"><filterColumn colId="0">{rule}</filterColumn></autoFilter>'
    applied = xlsx_filter(etree.fromstring(xml))
    assert [applied.explains(1, [text]) for text in (passing, filtered, "")] == [False, True, True]
