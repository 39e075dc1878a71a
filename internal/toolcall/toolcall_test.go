package toolcall

import (
	"strings"
	"testing"

	"github.com/mcptend/mcptend/internal/wire"
)

func outcome(value wire.Value, err error) string {
	if err != nil {
		return "! " + err.Error()
	}
	return string(value)
}

func build(schema string, words ...string) (wire.Value, error) {
	arguments, err := ParseArguments(words)
	if err != nil {
		return nil, err
	}
	return arguments.Build(NewSchema(wire.Value(schema)))
}

func TestValuesAreTypedByTheSchema(t *testing.T) {
	const defs = `"$defs":{"a/b":{"type":"integer"},"loop":{"anyOf":[{"$ref":"#/$defs/loop"},{"$ref":"#/$defs/loop"}],"$ref":"#/$defs/loop"}}`
	for _, c := range [][3]string{
		{`{"type":"string"}`, `123`, `"123"`},
		{`{"type":"string"}`, `"a"=b`, `"\"a\"=b"`},
		{`{"type":"string"}`, ``, `""`},
		{`{"type":"string"}`, "\xff", `! k takes only UTF-8 text`},
		{`{"type":"integer"}`, `-123456789012345678901234567890`, `-123456789012345678901234567890`},
		{`{"type":"integer"}`, `1.5`, `! k takes an integer, not "1.5"`},
		{`{"type":"number"}`, `1.50e3`, `1.50e3`},
		{`{"type":"number"}`, `NaN`, `! k takes a number, not "NaN"`},
		{`{"type":"boolean"}`, `false`, `false`},
		{`{"type":"boolean"}`, `1`, `! k takes true or false, not "1"`},
		{`{"type":"array"}`, `[1, "a"]`, `[1, "a"]`},
		{`{"type":"object"}`, `[]`, `! k takes a JSON object such as {"a":1}, not "[]"`},
		{`{"type":["integer","null"]}`, `null`, `null`},
		{`{"type":"integer","nullable":true}`, `x`, `! k takes an integer or null, not "x"`},
		{`{"anyOf":[{"type":"string"},{"type":"null"}]}`, `5`, `"5"`},
		{`{"oneOf":[{"type":"string"},{"type":"integer"}]}`, `5`, `5`},
		{`{"type":"string","anyOf":[{"format":"uri"},{"format":"email"}]}`, `5`, `"5"`},
		{`{"enum":["1",2]}`, `1`, `"1"`},
		{`{"enum":["1",2]}`, `2`, `2`},
		{`{"enum":[true,null]}`, `false`, `! k takes true or null, not "false"`},
		{`{"type":"string","oneOf":[{"const":"a"},{"const":"b"}]}`, `c`, `! k takes a or b, not "c"`},
		{`{"allOf":[{"$ref":"#/$defs/a~1b"}]}`, `x`, `! k takes an integer, not "x"`},
		{`{"$ref":"#/$defs/loop"}`, `5`, `5`},
		{`{"$ref":"other.json"}`, `007`, `"007"`},
		{`true`, `[1]`, `[1]`},
	} {
		value, err := build(`{`+defs+`,"properties":{"k":`+c[0]+`}}`, "k="+c[1])
		if got := outcome(value.Get("k"), err); got != c[2] {
			t.Errorf("%q as %s: got %s, want %s", c[1], c[0], got, c[2])
		}
	}
}

func TestArguments(t *testing.T) {
	for _, c := range [][3]string{
		{`{}`, ``, `{}`},
		{`{"required":["a","b","c"]}`, `b=1`, `! missing a value for the required a and c`},
		{`{"required":["a"]}`, `{"b":1.0}`, `{"b":1.0}`},
		{`{"additionalProperties":false}`, `b=1`, `! there is no argument "b"`},
		{`{"additionalProperties":{"type":"string"}}`, `b=1 a=2`, `{"b":"1","a":"2"}`},
		{`{"$ref":"#/x","x":{"properties":{"a":{"type":"string"}}}}`, `a=1`, `{"a":"1"}`},
		{`{"properties":[],"required":7}`, `a=1`, `{"a":1}`},
		{`{}`, `a=1 a=2`, `! a is given twice`},
		{`{}`, `=1`, `! "=1" is neither`},
		{`{}`, `[1]`, `! "[1]" is neither`},
		{`{}`, `{} a=1`, `! the arguments are not one JSON object`},
	} {
		if got := outcome(build(c[0], strings.Fields(c[1])...)); !strings.HasPrefix(got, c[2]) {
			t.Errorf("%s with %s: got %s, want %s", c[1], c[0], got, c[2])
		}
	}
}

func TestAnswers(t *testing.T) {
	for _, c := range [][3]string{
		{`{"type":"boolean"}`, `Y`, `true`},
		{`{"type":"string"}`, `y`, `"y"`},
		{`{"type":"string"}`, ``, ``},
		{`{"type":"integer","default":3}`, ``, `3`},
		{`{"type":"string","maxLength":1}`, `éé`, `! k takes at most 1 characters`},
		{`{"type":"array","items":{"enum":["a b","c"]}}`, `a b, c`, `["a b","c"]`},
		{`{"type":"array","minItems":2}`, `[1]`, `! k takes at least 2 items`},
	} {
		if got := outcome(Property{Schema: NewSchema(wire.Value(c[0])), Name: "k"}.Answer(c[1])); got != c[2] {
			t.Errorf("%q as %s: got %s, want %s", c[1], c[0], got, c[2])
		}
	}
}

func TestText(t *testing.T) {
	for result, want := range map[string]string{
		`{"content":[{"type":"text","text":"a"},{"type":"text","text":"b\n"}],"structuredContent":1}`: "a\nb\n",
		`{"content":[{"type":"image","mimeType":"image/png","data":"YWI="}]}`:                         "[image: image/png, 2 B]\n",
		`{"content":[{"type":"resource","resource":{"uri":"x:\n\u001b","text":"abc"}}]}`:              `[resource: x: \x1b, 3 B]` + "\n",
		`{"content":[],"structuredContent":{"n":1.0}}`:                                                `{"n":1.0}` + "\n",
		`{"content":[null]}`: "[unknown content]\n",
		`null`:               "",
	} {
		if got := Text(wire.Value(result)); got != want {
			t.Errorf("%s: got %q, want %q", result, got, want)
		}
	}
}
