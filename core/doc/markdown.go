package doc

import (
	"strings"
	"unicode"
)

// Markdown renders the document as GitHub-flavoured Markdown. Whatever could
// become structure, a link or a mention is set as code.
func (d *Doc) Markdown() string {
	parts := make([]string, len(d.blocks))
	for i, b := range d.blocks {
		parts[i] = b.markdown()
	}
	return strings.Join(parts, "\n")
}

func (h heading) markdown() string { return strings.Repeat("#", h.depth) + " " + prose(h.words) + "\n" }

func (l line) markdown() string { return prose(l.words) + "\n" }

func (c code) markdown() string {
	text := Lines(string(c))
	fence := backticks(text, 3)
	return fence + "\n" + text + "\n" + fence + "\n"
}

func (f facts) markdown() string {
	var out strings.Builder
	for _, pair := range f {
		out.WriteString("- **" + prose(pair[0]) + ":** " + prose(pair[1]) + "\n")
	}
	return out.String()
}

func (t table) markdown() string {
	names, rules := make([]string, len(t.columns)), make([]string, len(t.columns))
	for c, column := range t.columns {
		names[c], rules[c] = cell(OneLine(column.Name)), "---"
		if column.Right {
			rules[c] = "--:"
		}
	}
	var out strings.Builder
	write := func(cells []string) { out.WriteString("| " + strings.Join(cells, " | ") + " |\n") }
	write(names)
	write(rules)
	for _, row := range t.cells {
		cells := make([]string, len(row))
		for c := range row {
			cells[c] = cell(row[c])
		}
		write(cells)
	}
	return out.String()
}

func cell(text string) string {
	if inert(text) {
		return text
	}
	return strings.ReplaceAll(codeSpan(text), "|", `\|`)
}

// prose sets each word that is not inert as code, and a first word too if it
// could open a list, a rule or a heading's underline.
func prose(text string) string {
	words := strings.Fields(OneLine(text))
	for i, word := range words {
		if !inert(word) || i == 0 && opensBlock(word) {
			words[i] = codeSpan(word)
		}
	}
	return strings.Join(words, " ")
}

func opensBlock(word string) bool {
	number := strings.TrimLeftFunc(word, unicode.IsDigit)
	return strings.Trim(word, "-+=") == "" || number != word && (number == "." || number == ")")
}

func inert(text string) bool {
	return !strings.ContainsAny(text, "\\`*_[]<>|#~&@$") && !strings.Contains(text, "://") &&
		!strings.Contains(strings.ToLower(text), "www.")
}

func codeSpan(text string) string {
	fence := backticks(text, 1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// backticks gives a run, at least this long, that the text does not hold.
func backticks(text string, least int) string {
	fence := strings.Repeat("`", least)
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence
}
