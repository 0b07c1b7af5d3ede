"""Life's pattern files."""

import numpy as np
from harness import AppTest

# A glider above an empty row and a row of twelve.
CELLS = np.zeros((5, 12), np.uint8)
CELLS[[0, 1, 2, 2, 2], [1, 2, 0, 1, 2]] = CELLS[4] = 1

RLE = "#N Sample\n#C with $ and ! in a comment\nx = 12, y = 5, rule = B3/S23\nbo$2bo$3o2$12o!\n"
PLAINTEXT = "!Name: Sample\n!x = 3\n.O\n..O\nOOO\n\nOOOOOOOOOOOO\n"


class Patterns(AppTest):
    def write(self, text):
        (self.folder / "p").write_bytes(text.encode())

    def test_every_spelling_gives_the_same_cells_in_the_middle(self):
        expected = np.pad(CELLS, ((5, 6), (2, 2)))
        for text in (
            RLE,
            "\ufeff" + RLE.replace("\n", " \r\n"),
            "x=0,y=0,rule=23/3\rbo10b$2bo$\r3o 2$1\r2o\r!\rand then any text",
            "x = 12 y = 5; pos = -3 # by hand\nbo$2bo$3o2$12o!",
            "#r s23/b3\n#R -3 -3\n3$4bo$5bo$3booo$$3b5o7o$!",
            PLAINTEXT,
            "\ufeff" + PLAINTEXT.replace("\n", "\r\n").rstrip(),
            "\n....\n..*.\n...*\n! between\n.***\t\n.\n.************\n\n",
        ):
            self.write(text)
            np.testing.assert_array_equal(
                self.series("life --pattern p --size 16 --steps 0")["cells"][0], expected, text
            )

    def test_a_file_is_found_beside_the_settings_and_verified_by_its_cells(self):
        (self.folder / "case").mkdir()
        (self.folder / "case" / "d.cells").write_text("......O.\nOO......\n.O...OOO\n")
        (self.folder / "case" / "a.toml").write_text('pattern = "d.cells"\nsize = 64\nsteps = 130\n')
        self.assertIs(self.report("life case/a.toml --verify", 3)["verified"], True)

    def test_a_bad_file_is_refused_with_its_line(self):
        for text, message in (
            (RLE.replace("B3/S23", "B36/S23"), "p:3: the rule is b36/s23, but only Conway's"),
            (RLE.replace("S23", "S23:T20,20"), "give --size"),
            (RLE.replace("rule = B3/", "rule: B36/"), "p:3: the header must be a line by itself"),
            ("x = 3, y = 3 bo$2bo$\n3o!", "p:1: the header must be a line by itself"),
            (RLE[:-4], "p:4: the pattern has no ! at its end"),
            (RLE.replace("2bo", "2b?"), 'p:4: "?" is no cell'),
            (RLE.replace("12o", "9" * 30 + "o"), "p:4: the pattern is too large"),
            (RLE.replace("2$", "999999$999999$"), "p:4: the pattern is too large"),
            (PLAINTEXT.replace("..O", ". O"), 'p:4: " " is no cell'),
            ("#Life 1.06\n0 1\n", "p:1: this is the Life 1.05, Life 1.06 or macrocell format"),
            ("!Name: nothing\n", "p:1: there is no pattern"),
        ):
            self.write(text)
            self.refuse("life --pattern p", 1, message)
        self.write(RLE)
        self.refuse("life --pattern p --size 11", 2, "--size is 11, but the pattern needs 12", ranks=2)
