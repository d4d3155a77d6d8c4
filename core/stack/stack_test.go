package stack

import "testing"

func TestFramesAndTheirFunctions(t *testing.T) {
	for _, c := range []struct{ previous, line, function string }{
		{"", "\tat a.b.Cart.load(Cart.java:7)", "at a.b.Cart.load"},
		{"", "    at /app/cart.js:7:12", "at /app/cart.js:7:12"},
		{"", `  File "/app/cart.py", line 7, in load`, "in load"},
		{"", `File "/app/cart.py", line 7, in load`, "in load"},
		{"example.com/shop/cart.(*Store).Load(0x1)", "\t/src/cart.go:7 +0x5a", "cart.(*Store).Load"},
		{"runtime.goexit()", "\t/go/src/runtime/asm_amd64.s:1700 +0x1", ""},
		{"", "#0 /app/cart.php(7): load()", "load"},
		{"", "\tfrom /app/cart.rb:7:in 'load'", "in 'load'"},
		{"", "  /app/cart.rb:7:in `load'", "in `load'"},
		{"", "   2: shop::cart::load", "shop::cart::load"},
		{"", "      at ./src/cart.rs:7:5", ""},
		{"", "\t... 12 more", ""},
	} {
		if got := Function([]byte(c.line), []byte(c.previous)); !IsFrame([]byte(c.line)) || string(got) != c.function {
			t.Errorf("%q: frame %v, function %q", c.line, IsFrame([]byte(c.line)), got)
		}
	}
}

func TestCrashesAreToldFromProse(t *testing.T) {
	for line, want := range map[string]bool{
		"Segmentation fault (core dumped)": true, "Killed": true, "/run.sh: line 3:    12 Killed     ./app": true, "Segmentation fault: 11": true,
		"Terminating due to java.lang.OutOfMemoryError: Java heap space": true, "==12==ERROR: AddressSanitizer: heap-use-after-free": true,
		"app: a.c:7: main: Assertion `n > 0' failed.": true, "thread 'main' panicked at src/main.rs:2:5:": true,
		"Killed 3 idle workers": false, "Aborted connection 7 to db": false, "run.sh: line 3: done": false, "at least one": false, "": false,
	} {
		if got := OpensCrash([]byte(line)); got != want || IsPart([]byte(line)) != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}
