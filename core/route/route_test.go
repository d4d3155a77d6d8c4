package route

import "testing"

func TestOf(t *testing.T) {
	for target, want := range map[string]string{
		"/api/cart/17?x=1":                  "/api/cart/<num>",
		"https://shop.example:443/pay/#top": "/pay/",
		"http://shop.example":               "/",
		"/v2.1/0f8f0f8f0f8f0f8f/servers/79e0bbc9-cf70-417c-a6be-7df1481a6b20": "/v2.1/<hex>/servers/<uuid>",
		"/oauth2/s3/v1beta1/i18n":        "/oauth2/s3/v1beta1/i18n",
		"/product/OLJCESPC7Z9/user-7":    "/product/<id>/<id>",
		"/orders/12.json":                "/orders/<num>.json",
		"/users/a@b.example/{id}/:name":  "/users/<email>/{id}/:name",
		"/a/b/c/d/e/f/g/h/i/j/k/l/m/n/o": "/a/b/c/d/e/f/g/h/i/j/k/l/<*>",
		"":                               "",
	} {
		if got := Of(target); got != want || Of(got) != got {
			t.Errorf("%s: got %s and then %s, want %s", target, got, Of(got), want)
		}
	}
}
