package config

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/searchops-dev/searchops/core/redact"
)

// Param is a query parameter that a caller may set.
type Param struct {
	// Type is string, integer, number, boolean or enum.
	Type        string   `toml:"type" json:"type"`
	Description string   `toml:"description" json:"description,omitempty"`
	Required    bool     `toml:"required" json:"required"`
	Default     any      `toml:"default" json:"default,omitempty"`
	Min         *float64 `toml:"min" json:"min,omitempty"`
	Max         *float64 `toml:"max" json:"max,omitempty"`
	Values      []string `toml:"values" json:"values,omitempty"`
	MaxLength   int      `toml:"max_length" json:"maxLength,omitempty"`
}

// Check returns a value as it goes into the URL. Its error completes a
// sentence about the value, and does not repeat it.
func (p *Param) Check(text string) (string, error) {
	switch p.Type {
	case "integer":
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return "", errors.New("must be a whole number")
		}
		return strconv.FormatInt(n, 10), p.checkRange(float64(n))
	case "number":
		n, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
			return "", errors.New("must be a number")
		}
		return strconv.FormatFloat(n, 'f', -1, 64), p.checkRange(n)
	case "boolean":
		if text != "true" && text != "false" {
			return "", errors.New("must be true or false")
		}
	case "enum":
		if !slices.Contains(p.Values, text) {
			return "", errors.New("must be one of " + strings.Join(p.Values, ", "))
		}
	default:
		if utf8.RuneCountInString(text) > p.MaxLength {
			return "", fmt.Errorf("must have at most %d characters", p.MaxLength)
		}
		if text != strings.TrimSpace(text) || strings.ContainsFunc(text, unicode.IsControl) || !utf8.ValidString(text) {
			return "", errors.New("must be text with no control characters and no outer spaces")
		}
	}
	return text, nil
}

// DefaultText is the default as a caller would write it, and empty when there is none.
func (p *Param) DefaultText() string {
	if p.Default == nil {
		return ""
	}
	return fmt.Sprint(p.Default)
}

// Usage describes the values, as in "integer, from 1, up to 50, default 10".
func (p *Param) Usage() string {
	notes := []string{cmp.Or(strings.Join(p.Values, " | "), p.Type)}
	if p.Min != nil {
		notes = append(notes, fmt.Sprint("from ", *p.Min))
	}
	if p.Max != nil {
		notes = append(notes, fmt.Sprint("up to ", *p.Max))
	}
	if p.Default != nil {
		notes = append(notes, "default "+p.DefaultText())
	} else if p.Required {
		notes = append(notes, "required")
	}
	return strings.Join(notes, ", ")
}

func (p *Param) checkRange(n float64) error {
	switch {
	case p.Min != nil && n < *p.Min:
		return fmt.Errorf("must be at least %v", *p.Min)
	case p.Max != nil && n > *p.Max:
		return fmt.Errorf("must be at most %v", *p.Max)
	}
	return nil
}

func (p *Param) settle(name string, check *checker) {
	check.id(name, "_-.")
	check.text("description", p.Description, maxDescriptionRunes)
	if p.Type == "" && len(p.Values) > 0 {
		p.Type = "enum"
	}
	p.Type = cmp.Or(p.Type, "string")
	check.oneOf("type", p.Type, "string", "integer", "number", "boolean", "enum")
	check.atMost("values", len(p.Values), maxEnumValues, "values")
	numeric := p.Type == "integer" || p.Type == "number"
	switch {
	case (p.Type == "enum") != (len(p.Values) > 0), !numeric && (p.Min != nil || p.Max != nil), p.Type != "string" && p.MaxLength != 0:
		check.refuse("", "has keys that do not fit its type", "An enum needs values; min and max are for numbers, and max_length is for strings.")
	case !finite(p.Min) || !finite(p.Max) || p.Min != nil && p.Max != nil && *p.Min > *p.Max:
		check.refuse("", "has an impossible range", "Use finite numbers, with min no greater than max.")
	case p.Type == "string":
		paramRunes.settle(check, "max_length", &p.MaxLength)
	}
	if p.Default == nil {
		return
	}
	switch p.Default.(type) {
	case string, int64, float64, bool:
	default:
		check.refuse("default", "is not a string, number or boolean", "Give one value of the parameter's type.")
	}
	if redact.SecretKey(name) {
		check.refuse("default", "is a literal secret, which the configuration never holds", `Send it in a header with auth = "api-key-header".`)
	} else if _, err := p.Check(p.DefaultText()); err != nil {
		check.refuse("default", err.Error(), "Make the default fit the parameter.")
	}
}

func finite(n *float64) bool { return n == nil || !math.IsNaN(*n) && !math.IsInf(*n, 0) }
