package web

import (
	"context"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/websearch"
	"github.com/searchops-dev/searchops/tui/dialog"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// keyPool manages the pool of web search keys. It never holds a key beyond the
// form in which it is typed.
type keyPool struct {
	screen.Page
	keys []websearch.Key
	// verdicts are those of the tests run here, by reference.
	verdicts map[string]websearch.Verdict
	list     widget.Pane
}

func newKeys(ui *screen.Context) *keyPool {
	k := &keyPool{verdicts: map[string]websearch.Verdict{}}
	k.list.Title = "Web search keys"
	k.Page = ui.NewPage("Web keys", ui.Owner().Scope.Place(), &k.list)
	return k
}

func (k *keyPool) Load() { screen.Fetch(&k.Page, websearch.KeysListOp, struct{}{}, k.show) }

func (k *keyPool) show(result *websearch.KeysResult) {
	k.keys, k.Answer.Totals = result.Keys, []string{doc.Counted(int64(len(result.Keys)), "key")}
	if result.Done != "" {
		clear(k.verdicts)
		k.UI.Confirm(result.Done)
	}
}

func (k *keyPool) Layout(body widget.Rect) {
	columns := widget.Columns{
		{Title: "Key", Width: 5},
		{Title: "Reference", Width: max(9, widget.Widest(k.keys, body.W/3, func(key websearch.Key) string { return key.Ref }))},
		{Title: "Found in", Width: widget.When(body.W >= 100, 12)},
		{Title: "State", Width: max(5, widget.Widest(k.keys, 16, func(key websearch.Key) string { return string(key.State) }))},
		{Width: widget.Rest},
	}
	inks := map[websearch.State]widget.Style{
		websearch.Active: widget.Success, websearch.RateLimited: widget.Warning, websearch.Exhausted: widget.Warning,
		websearch.Revoked: widget.Error, websearch.Missing: widget.Muted,
	}
	k.list.Header, k.list.Count = columns.Header(), len(k.keys)
	k.list.Blank = k.Blank("No key: searches run in keyless mode, which has tight limits")
	k.list.Row = func(i int) line {
		key := k.keys[i]
		var until, verdict line
		if !key.Until.IsZero() {
			until = line{show.Muted("until " + k.UI.Clock.At(key.Until, time.DateTime+" MST"))}
		}
		if v, tested := k.verdicts[key.Ref]; tested && v.Works {
			verdict = line{show.Styled(widget.Success, "✓ "+v.Detail)}
		} else if tested {
			verdict = line{show.Styled(widget.Error, "✗ "+v.Detail)}
		}
		return columns.Row(line{show.Strong(key.Label)}, line{show.Plain(key.Ref)}, line{show.Muted(string(key.Origin))}, line{inks[key.State].Of(string(key.State))}, show.Dotted(until, verdict))
	}
	k.list.Place(body)
}

func (k *keyPool) Bindings() []screen.Binding {
	key, ok := widget.Chosen(&k.list, k.keys)
	selected := func() string { return screen.Unless(ok, "Nothing is selected.") }
	return []screen.Binding{
		{Keys: "enter", Help: "Test the key", Label: "test", Run: func() { k.test(key.Ref) }, Lacks: selected},
		{Keys: "n", Help: "Add a key", Label: "add", Run: k.add},
		{Keys: "R", Help: "Replace the key, after confirmation", Label: "replace", Run: func() { k.change(key, "Replace", k.replace) }, Lacks: selected},
		{Keys: "d delete", Help: "Remove the key, after confirmation", Label: "remove", Run: func() { k.change(key, "Remove", k.remove) }, Lacks: selected},
		{Keys: "T", Help: "Test every key", Label: "test all", Run: func() { k.test("") }, Lacks: selected},
	}
}

func (k *keyPool) test(ref string) {
	screen.Run(k.UI, &k.Request, websearch.KeysTestOp, websearch.KeyTestInput{Name: ref}, func(result *websearch.KeysTestResult) {
		for _, verdict := range result.Keys {
			k.verdicts[verdict.Ref] = verdict
		}
		k.Load()
	})
}

// change asks for confirmation, unless the key is one that cannot be changed from here.
func (k *keyPool) change(key websearch.Key, verb string, do func(ref string)) {
	session := k.UI.Session
	screen.Attempt(k.UI, func(context.Context) (websearch.Key, error) { return websearch.ChangeableKey(session, key.Ref) }, func(websearch.Key) {
		if k.UI.Top() == screen.Screen(k) {
			dialog.Confirm(k.UI, verb+" "+key.Label+" ("+key.Ref+")?", strings.ToLower(verb)+" it", func() { do(key.Ref) })
		}
	})
}

func (k *keyPool) add() {
	enterKey(k, "Add a key", websearch.KeysAddOp, func(secret string) websearch.KeyAddInput { return websearch.KeyAddInput{Secret: secret} })
}

func (k *keyPool) replace(ref string) {
	enterKey(k, "Replace "+ref, websearch.KeysReplaceOp, func(secret string) websearch.KeyChangeInput {
		return websearch.KeyChangeInput{Name: ref, Secret: secret, Confirmed: true}
	})
}

func (k *keyPool) remove(ref string) {
	screen.Do(k.UI, websearch.KeysRemoveOp, websearch.KeyChangeInput{Name: ref, Confirmed: true}, k.show)
}

func enterKey[I any](k *keyPool, title string, operation *op.Op[I, *websearch.KeysResult], input func(secret string) I) {
	secret := dialog.SecretField("Key", "Kept in the owner-only credential store. Only its last four characters are ever shown.")
	f := dialog.NewForm(k.UI, title, "store", secret)
	f.Submit = func() {
		screen.Run(k.UI, &f.Request, operation, input(secret.Value()), func(result *websearch.KeysResult) {
			f.Close()
			k.show(result)
		})
	}
}

type line = widget.Line
