package show

import (
	"strings"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/core/stack"
	"github.com/searchops-dev/searchops/tui/widget"
)

const (
	// maxRowBytes is as much of a message as one row of a list can be panned over.
	maxRowBytes    = 2000
	maxServiceInks = 1000
)

// Inks deals out inks in the order in which services turn up, so that the
// first few, which matter most, never share one.
type Inks map[string]widget.Style

// Meet gives each new service an ink.
func (inks Inks) Meet(names ...string) {
	for _, name := range names {
		if _, met := inks[name]; !met && len(inks) < maxServiceInks {
			inks[name] = widget.Series(len(inks))
		}
	}
}

// Name is a service's name in its ink.
func (inks Inks) Name(service string) widget.Span { return Styled(inks[service], service) }

// List joins the names of services.
func (inks Inks) List(services []string, separator string) widget.Line {
	var parts []line
	for _, service := range services {
		parts = append(parts, line{inks.Name(service)})
	}
	return widget.Join(widget.Muted.Of(separator), parts...)
}

// LevelStyle is the style of a level's name.
func LevelStyle(level logs.Level) widget.Style {
	switch level {
	case logs.Fatal:
		return widget.Error | widget.Bold
	case logs.Error:
		return widget.Error
	case logs.Warn:
		return widget.Warning
	}
	return widget.Muted
}

// Level is a level's name in capitals.
func Level(level logs.Level) widget.Span {
	return Styled(LevelStyle(level), strings.ToUpper(string(level)))
}

// LevelSign tells levels apart by shape, where there is no room for a name.
func LevelSign(level logs.Level) widget.Span {
	switch level {
	case logs.Fatal, logs.Error:
		return LevelStyle(level).Of("✗")
	case logs.Warn:
		return widget.Warning.Of("▲")
	}
	return widget.Text.Of("●")
}

// RowText is as much of a message as a row can show.
func RowText(message string) string { return message[:min(len(message), maxRowBytes)] }

// Template sets a template's slots apart from its words.
func Template(text string, ink widget.Style) widget.Line {
	template, err := pattern.Parse(text)
	if err != nil {
		return line{Styled(ink, text)}
	}
	var out line
	for _, part := range template.Parts() {
		if part.Slot {
			out = append(out, Styled(widget.Slot, part.Text))
		} else {
			out = append(out, ink.Of(strings.ReplaceAll(doc.Lines(part.Text), "\n", " ↵ ")))
		}
	}
	return out
}

// Message is an event's message and its cause, without the stack trace.
func Message(e *logs.Event) string {
	if e.Error == "" {
		return e.Message
	}
	return (&logs.Event{Message: e.Message, Error: e.Error}).Text()
}

// MessageRow is a message on one row, with the values of its template, if it has one, set apart.
func MessageRow(template *pattern.Template, e *logs.Event) widget.Line {
	if message := Message(e); template == nil || len(message) > maxRowBytes {
		return line{Plain(RowText(message))}
	}
	return slotSpans(template, e)
}

// slotSpans sets the values of a template's slots apart in one of its messages.
func slotSpans(template *pattern.Template, e *logs.Event) line {
	values := template.Slots([]byte(Message(e)))
	if values == nil && e.Stack != "" {
		values = template.Slots([]byte(e.Text()))
	}
	var text line
	rest, from := Plain(Message(e)).Text, 0
	for _, part := range template.Parts() {
		// Passing over the template's words first keeps a short value from being found inside them.
		if !part.Slot {
			for word := range strings.FieldsSeq(part.Text) {
				if at := strings.Index(rest[from:], word); at >= 0 {
					from += at + len(word)
				}
			}
			continue
		}
		if len(values) == 0 {
			break
		}
		value := values[0].Value
		if at := strings.Index(rest[from:], value); at >= 0 {
			text = append(text, widget.Text.Of(rest[:from+at]), widget.Slot.Of(value))
			rest, from = rest[from+at+len(value):], 0
		}
		values = values[1:]
	}
	return append(text, widget.Text.Of(rest))
}

// Headline wraps the first line of an event's message, and its cause. Under them
// stands the last exception of a long stack trace, which would else be out of sight.
func Headline(e *logs.Event, cells int) []widget.Line {
	message, _, _ := strings.Cut(e.Message, "\n")
	cause, _, _ := strings.Cut(e.Error, "\n")
	rows := widget.Join(widget.Bold.Of(": "), line{Strong(message)}, line{Styled(widget.Error|widget.Bold, cause)}).Wrap(cells, 0)
	if exception, row := LastException(e); row > 1 {
		rows = append(rows, line{Styled(widget.Error|widget.Bold, exception)}.Wrap(cells, 2)...)
	}
	return rows
}

// LastException finds the last line that names an exception, after the first of the
// event's text: the end of a Python traceback, or the deepest "Caused by". Its row is 0 if there is none.
func LastException(e *logs.Event) (text string, row int) {
	if e.Stack == "" && !strings.Contains(e.Message, "\n") {
		return "", 0
	}
	for i, l := range strings.Split(e.Text(), "\n") {
		if i > 0 && stack.IsHeadline([]byte(strings.TrimPrefix(l, "Caused by: "))) {
			text, row = l, i
		}
	}
	return text, row
}

// StackLines wraps what Headline leaves out. The lines that name an exception
// stand out from the indented frames.
func StackLines(e *logs.Event, cells int) []widget.Line {
	_, message, _ := strings.Cut(e.Message, "\n")
	_, cause, _ := strings.Cut(e.Error, "\n")
	rest := strings.Trim(strings.Trim(message+"\n"+cause, "\n")+"\n"+e.Stack, "\n")
	if rest == "" {
		return nil
	}
	var rows []line
	for _, l := range Lines(rest, widget.Muted) {
		indent := len(l[0].Text) - len(strings.TrimLeft(l[0].Text, " "))
		if indent == 0 {
			l[0].Style = widget.Text
		}
		rows = append(rows, l.Wrap(cells, indent+2)...)
	}
	return rows
}

// Pattern is a template on one row of some width. A stack trace is reduced to its
// exception and cause, and what does not fit is cut from the middle, so that the cause stays.
func Pattern(text string, ink widget.Style, cells int) widget.Line {
	if template, err := pattern.Parse(text); err == nil {
		text = template.Headline(cells)
	}
	return Template(text, ink)
}
