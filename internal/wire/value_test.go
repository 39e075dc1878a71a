package wire

import "testing"

func TestKeysCompareByMeaning(t *testing.T) {
	for pair, same := range map[[2]string]bool{
		{`1`, `1.0`}: true, {`100`, `1e2`}: true, {`"é"`, `"\u00e9"`}: true, {`null`, `{}`}: true,
		{`1`, `"1"`}: false, {`""`, `null`}: false, {`9007199254740993`, `9007199254740992`}: false,
	} {
		if got := Value(pair[0]).Key() == Value(pair[1]).Key(); got != same {
			t.Errorf("%s: the same is %t, want %t", pair, got, same)
		}
	}
}

func TestValuesAreCutAndBuilt(t *testing.T) {
	v := Value(`{"a": 1, "b":{"c" : [1, "x"]} }`)
	for i, test := range []struct {
		got  Value
		want string
	}{
		{v.Get("b", "c").Elements()[1], `"x"`},
		{v.Get("a", "c"), ``},
		{v.Replace(Edit{v.Get("b", "c"), Int(2)}, Edit{}, Edit{v.Get("a"), String("long")}), `{"a": "long", "b":{"c" : 2} }`},
		{v, `{"a": 1, "b":{"c" : [1, "x"]} }`},
		{Value(Value(`{"b":1.0, "a":2}`).Canonical()), `{"a":2,"b":1}`},
		{Array(Int(1), Field("a", nil)), `[1,{}]`},
		{NewNotification("m", nil), `{@,"method":"m"}`},
		{NewResult(Int(1), Object()), `{@,"id":1,"result":{}}`},
		{NewCancel(String("a"), "why"), `{@,"method":"notifications/cancelled","params":{"requestId":"a","reason":"why"}}`},
		{NewError(Value(`[]`), ParseError, "\"\n\xff"), `{@,"id":null,"error":{"code":-32700,"message":"mcptend: \"\n` + "\uFFFD" + `"}}`},
	} {
		if string(test.got) != rpc(test.want) {
			t.Errorf("case %d: got %s, want %s", i, test.got, test.want)
		}
	}
}
