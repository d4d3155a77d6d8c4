package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/BurntSushi/toml"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/redact"
)

// checker keeps the first fault in a file, so that checks read as a list.
type checker struct {
	file    string
	failure *fault.Error
	// table is where this checker stands, and parent the one that it reports to.
	table  toml.Key
	parent *checker
	// derived maps each default credential reference to the table that uses it.
	derived map[string]string
}

func (c *checker) at(names ...string) *checker {
	return &checker{table: slices.Concat(c.table, names), parent: c.root()}
}

func (c *checker) root() *checker { return cmp.Or(c.parent, c) }

// refuse reports a key of this table, or for "" the table itself.
func (c *checker) refuse(key, problem, hint string) {
	path := c.table
	if key != "" {
		path = c.at(key).table
	}
	if root := c.root(); root.failure == nil {
		message := redact.Text(path.String()) + " " + problem
		if root.file != "" {
			message = root.file + ": " + message
		}
		root.failure = fault.New(fault.ConfigurationInvalid, "%s", strings.TrimSpace(message)).WithHint("%s", hint)
	}
}

// passes reports another package's verdict on a key.
func (c *checker) passes(key string, err error) {
	if err != nil {
		c.refuse(key, "is refused: "+fault.From(err).Message, fault.From(err).Hint)
	}
}

func (c *checker) atMost(key string, n, most int, unit string) {
	if n > most {
		c.refuse(key, fmt.Sprintf("has %d %s", n, unit), fmt.Sprintf("At most %d are allowed.", most))
	}
}

func (c *checker) text(key, value string, most int) {
	c.atMost(key, utf8.RuneCountInString(value), most, "characters")
	if strings.ContainsFunc(value, unicode.IsControl) {
		c.refuse(key, "holds a control character", "Keep it to plain text on one line.")
	}
}

func (c *checker) oneOf(key, value string, allowed ...string) {
	if !slices.Contains(allowed, value) {
		c.refuse(key, "has an unknown value", "Use one of: "+strings.Join(allowed, ", ")+".")
	}
}

// settle gives an unset value its default and checks one that is set.
func (b bounds[T]) settle(check *checker, key string, value *T) {
	if *value = cmp.Or(*value, b.preset); *value >= b.least && *value <= b.most {
		return
	}
	hint := fmt.Sprintf("Use a value from %v to %v.", b.least, b.most)
	if _, isTime := any(*value).(time.Duration); isTime {
		hint += ` Write it with its unit, in quotes: "15s".`
	}
	check.refuse(key, "is out of range", hint)
}

func choices(what string, names []string) string {
	if len(names) == 0 {
		return "No " + what + " are configured."
	}
	return "Choose one of the " + what + ": " + strings.Join(names, ", ") + "."
}
