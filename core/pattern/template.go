// Package pattern turns messages into templates. It is pure: no I/O, no clock.
package pattern

// Template is a message with its variable parts replaced by named slots.
type Template struct{ text string }

// String gives the template as users see and type it.
func (t *Template) String() string { return t.text }
