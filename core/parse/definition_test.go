package parse

import "testing"

func TestEachFormatReadsItsSamples(t *testing.T) {
	for _, d := range builtin().definitions {
		if err := d.check(builtin()); err != nil {
			t.Errorf("%s: %v", d.file.Name, err)
		}
	}
}
