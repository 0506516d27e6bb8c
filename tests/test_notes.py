from somlab.notes import Note


def test_words_are_made_from_the_fields():
    note = Note("gaps", "{column}: {count:cell is|cells are} odd ({cells}).", "spend", 1200, cells=("a", "b", "c"))
    assert str(note) == "spend: 1,200 cells are odd (a, b and c)."
    assert note.quotes_cells


def test_braces_in_a_users_text_stay_text():
    note = Note("gaps", "{column}: {count:gap} in {sheet}.", "{count}", 1, details={"sheet": "{0}"})
    assert str(note) == "{count}: 1 gap in {0}."
    assert not note.quotes_cells
