package themes

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/searchops-dev/searchops/core/fault"
)

// contrast is the ratio that WCAG 2 defines.
func contrast(a, b string) float64 {
	luminance := func(colour string) (sum float64) {
		for i, weight := range []float64{0.2126, 0.7152, 0.0722} {
			channel, _ := strconv.ParseUint(colour[1+2*i:3+2*i], 16, 8)
			linear := float64(channel) / 255 / 12.92
			if channel > 10 {
				linear = math.Pow((float64(channel)/255+0.055)/1.055, 2.4)
			}
			sum += weight * linear
		}
		return sum + 0.05
	}
	return max(luminance(a)/luminance(b), luminance(b)/luminance(a))
}

func TestBuiltInThemesAreReadable(t *testing.T) {
	for _, name := range Names("") {
		theme, err := Load(name, "")
		if err != nil || theme.Description == "" {
			t.Fatalf("%s: %v", name, err)
		}
		if name == Terminal {
			continue
		}
		r, least := theme.Roles, 4.5
		if name == "high-contrast" {
			least = 7
		}
		for _, ink := range append(r.Series, r.Text, r.Muted, r.Accent, r.Error, r.Warning, r.Success, r.Quiet, r.Slot) {
			if ratio := contrast(ink, r.Background); ratio < least {
				t.Errorf("%s: %s on the background has a contrast of %.1f", name, ink, ratio)
			}
			for _, paper := range []string{r.Selection, r.Surface} {
				if paper != "" && contrast(ink, paper) < 3 {
					t.Errorf("%s: %s on %s has a contrast of %.1f", name, ink, paper, contrast(ink, paper))
				}
			}
		}
	}
}

func written(t *testing.T, text string) (dir, path string) {
	dir = t.TempDir()
	path = filepath.Join(dir, "mine.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir, path
}

func TestAnOwnThemeChangesOnlyWhatItNames(t *testing.T) {
	dir, path := written(t, "\ufeffextends = \"light\"\r\n[palette]\r\nbrand = \"#FF6600\"\r\n[roles]\r\naccent = \"brand\"\r\nerror = \"196\"\r\nbackground = \"\"")
	light, _ := Load("light", "")
	for _, name := range []string{"mine", path} {
		theme, err := Load(name, dir)
		if err != nil {
			t.Fatal(err)
		}
		if r := theme.Roles; r.Accent != "#FF6600" || r.Error != "196" || r.Background != "" || r.Text != light.Roles.Text {
			t.Errorf("%s has %+v", name, r)
		}
	}
	if names := Names(dir); !slices.Contains(names, "mine") || !slices.Contains(names, Default) {
		t.Errorf("the names are %q", names)
	}
}

func TestABadThemeIsRefusedWithItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"[roles]\nacent = \"1\"":       "unknown key roles.acent",
		"[roles]\naccent = \"orange\"": `"orange" is neither`,
		"[roles]\naccent = \"#12345\"": `"#12345" is neither`,
		"[roles]\naccent = \"256\"":    `"256" is neither`,
		"[roles]\nseries = []":         "at least one colour",
		"extends = \"nope\"":           `no theme "nope"`,
		"[roles":                       "line 1",
	} {
		_, path := written(t, text)
		if _, err := Load(path, ""); !fault.Is(err, fault.ConfigurationInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", text, err)
		}
	}
	if _, err := Load("missing.toml", ""); !fault.Is(err, fault.ConfigurationInvalid) {
		t.Errorf("a missing file gave %v", err)
	}
}
