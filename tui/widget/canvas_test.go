package widget

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"github.com/searchops-dev/searchops/themes"
)

var colourless = NewPalette(themes.Roles{}, termenv.Ascii)

func drawn(width, height int, draw func(*Canvas)) string {
	c := NewCanvas(width, height)
	draw(c)
	return ansi.Strip(c.Render(colourless))
}

func expect(t *testing.T, got string, rows ...string) {
	t.Helper()
	if want := strings.Join(rows, "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestTextIsCutByCells(t *testing.T) {
	for text, want := range map[string]string{
		"abcdef":       "abcdef",
		"abcdefg":      "abcde…",
		"连接被拒绝":        "连接… ",
		"e\u0301👍🏽x":   "e\u0301👍x  ",
		"👨‍👩‍👧 1️⃣":    "👨 1  ",
		"a\x1b[2J\xff": "a�[2J�",
	} {
		expect(t, drawn(6, 1, func(c *Canvas) { c.Print(c.Rect, Line{Text.Of(text)}) }), want)
	}
}

func TestCoveringHalfOfAWideGlyphClearsIt(t *testing.T) {
	expect(t, drawn(6, 1, func(c *Canvas) {
		c.Print(c.Rect, Line{Text.Of("连接被")})
		c.Print(Rect{1, 0, 2, 1}, Line{Text.Of("ab")})
	}), " ab 被")
}

func FuzzAnyTextStaysInItsRows(f *testing.F) {
	for _, seed := range []string{"plain words that wrap", "宽宽宽 👨‍👩‍👧 ❤️ 🇯🇵", "\x1b]0;x\a\r\n\u202e", "\u0301\u200b\xc2", "0\xf0\x00"} {
		f.Add(seed, uint8(7))
	}
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		width := 4 + int(size%40)
		rows := Line{Text.Of(text)}.Wrap(width, 2)
		frame := drawn(width, len(rows), func(c *Canvas) { c.PrintCentered(c.Rect, rows) })
		for row := range strings.SplitSeq(frame, "\n") {
			if ansi.StringWidth(row) > width || !utf8.ValidString(row) || strings.ContainsFunc(row, unicode.IsControl) {
				t.Fatalf("%q in %d cells", row, width)
			}
		}
		var kept strings.Builder
		for _, row := range rows {
			kept.WriteString(row.String())
		}
		if strings.ReplaceAll(kept.String(), " ", "") != strings.ReplaceAll(text, " ", "") {
			t.Fatalf("wrapping left %q", kept.String())
		}
	})
}

func TestWrappingBreaksAtSpacesAndKeepsStyles(t *testing.T) {
	rows := Line{Muted.Of("pattern "), Error.Of("refused by 10.0.0.1")}.Wrap(18, 2)
	if len(rows) != 2 || rows[1].String() != "  10.0.0.1" || rows[1][1].Style != Error {
		t.Errorf("got %q", rows)
	}
}

func TestColumnsAlignWideText(t *testing.T) {
	columns := Columns{{Width: 4}, {}, {Width: 3, Right: true}, {Width: Rest}}
	row := func(name string) string {
		return columns.Row(Line{Text.Of(name)}, Line{Text.Of("left out")}, Line{Text.Of("7")}, Line{Text.Of("|")}).String()
	}
	expect(t, row("ab")+"\n"+row("支付")+"\n"+row("支付服务"), "ab      7  |", "支付    7  |", "支…     7  |")
}

func TestASyllableHasRoomForItsLettersAndShiftsNothing(t *testing.T) {
	c := NewCanvas(8, 1)
	c.Print(c.Rect, Line{Text.Of("नमस्ते|")})
	if frame := c.Render(colourless); Width("नमस्ते") != 4 || !strings.Contains(frame, ansi.CursorHorizontalAbsolute(5)+"|") {
		t.Errorf("got %q", frame)
	}
}
