package bert

import (
	"encoding/binary"
	"fmt"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// message is a protocol buffer. The field numbers in this file are those of onnx.proto.
type message []byte

func (m message) bytes(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) text(field protowire.Number, value string) message {
	return m.bytes(field, []byte(value))
}

func (m message) ints(field protowire.Number, values ...int64) message {
	for _, value := range values {
		m = protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
	}
	return m
}

// ONNX's numbers for types of elements.
const (
	typeFloat = 1
	typeInt64 = 7
)

func intAttribute(name string, value int64) message {
	return message{}.text(1, name).ints(3, value).ints(20, 2)
}

func intsAttribute(name string, values ...int64) message {
	return message{}.text(1, name).ints(8, values...).ints(20, 7)
}

func floatAttribute(name string, value float64) message {
	m := protowire.AppendTag(message{}.text(1, name), 2, protowire.Fixed32Type)
	return message(protowire.AppendFixed32(m, math.Float32bits(float32(value)))).ints(20, 1)
}

// config is the part of config.json that shapes the graph.
type config struct {
	ModelType  string  `json:"model_type"`
	Activation string  `json:"hidden_act"`
	Hidden     int64   `json:"hidden_size"`
	Heads      int64   `json:"num_attention_heads"`
	Layers     int     `json:"num_hidden_layers"`
	Positions  int     `json:"max_position_embeddings"`
	Epsilon    float64 `json:"layer_norm_eps"`
}

// The names of the graph's inputs and output.
var (
	inputs  = []string{"ids", "types", "positions"}
	outputs = []string{"score"}
)

type graph struct {
	config
	tensors map[string]*tensor
	body    message
	values  int
	err     error
}

// toONNX spells out BertForSequenceClassification for one sequence, which needs no padding and no mask.
func toONNX(c config, tensors map[string]*tensor) ([]byte, error) {
	g := &graph{config: c, tensors: tensors}
	lookup := func(table, ids string) string {
		return g.op("Gather", []string{g.weight("bert.embeddings." + table + "_embeddings.weight"), ids})
	}
	x := g.norm("bert.embeddings", g.op("Add", []string{lookup("word", inputs[0]), lookup("token_type", inputs[1])}),
		lookup("position", inputs[2]))
	for i := range c.Layers {
		layer, from := fmt.Sprintf("bert.encoder.layer.%d.", i), x
		if i == c.Layers-1 {
			// Only the first token is classified, so the last layer need not work out the others.
			from = g.op("Gather", []string{x, g.constant(0)})
		}
		x = g.norm(layer+"attention.output",
			g.linear(layer+"attention.output.dense", g.attention(layer+"attention.self.", from, x)), from)
		x = g.norm(layer+"output",
			g.linear(layer+"output.dense", g.op("Gelu", []string{g.linear(layer+"intermediate.dense", x)})), x)
	}
	score := g.linear("classifier", g.op("Tanh", []string{g.linear("bert.pooler.dense", x)}))
	g.body = g.body.bytes(1, message{}.text(1, score).text(2, outputs[0]).text(4, "Identity")).text(2, "bert")

	value := func(name string, element int64) message {
		return message{}.text(1, name).bytes(2, message{}.bytes(1, message{}.ints(1, element)))
	}
	for _, name := range inputs {
		g.body = g.body.bytes(11, value(name, typeInt64))
	}
	const irVersion, opset = 9, 20
	return message{}.ints(1, irVersion).bytes(8, message{}.ints(2, opset)).bytes(7,
		g.body.bytes(12, value(outputs[0], typeFloat))), g.err
}

// attention lets the tokens of from attend to those of to.
func (g *graph) attention(name, from, to string) string {
	transpose := func(x string, order ...int64) string {
		return g.op("Transpose", []string{x}, intsAttribute("perm", order...))
	}
	heads := func(part, x string, order ...int64) string {
		return transpose(g.op("Reshape", []string{
			g.linear(name+part, x), g.constant(-1, g.Heads, g.Hidden/g.Heads),
		}), order...)
	}
	scale := g.op("Constant", nil, floatAttribute("value_float", 1/math.Sqrt(float64(g.Hidden/g.Heads))))
	weights := g.op("MatMul", []string{
		g.op("Mul", []string{heads("query", from, 1, 0, 2), scale}), heads("key", to, 1, 2, 0),
	})
	mixed := g.op("MatMul", []string{g.op("Softmax", []string{weights}), heads("value", to, 1, 0, 2)})
	return g.op("Reshape", []string{transpose(mixed, 1, 0, 2), g.constant(-1, g.Hidden)})
}

func (g *graph) linear(name, x string) string {
	return g.op("Gemm", []string{x, g.weight(name + ".weight"), g.weight(name + ".bias")}, intAttribute("transB", 1))
}

// norm normalizes the sum of x and y.
func (g *graph) norm(name, x, y string) string {
	in := []string{
		g.op("Add", []string{x, y}), g.weight(name + ".LayerNorm.weight"), g.weight(name + ".LayerNorm.bias"),
	}
	return g.op("LayerNormalization", in, floatAttribute("epsilon", g.Epsilon))
}

// op adds a node, and returns the name of its result.
func (g *graph) op(kind string, in []string, attributes ...message) string {
	var node message
	for _, name := range in {
		node = node.text(1, name)
	}
	for _, attribute := range attributes {
		node = node.bytes(5, attribute)
	}
	out := g.name()
	g.body = g.body.bytes(1, node.text(2, out).text(4, kind))
	return out
}

func (g *graph) name() string {
	g.values++
	return fmt.Sprint("v", g.values)
}

func (g *graph) weight(name string) string {
	t := g.tensors[name]
	if t == nil || t.Type != "F32" {
		g.err = fmt.Errorf("model.safetensors has no tensor %s of 32-bit floats", name)
		return name
	}
	return g.initializer(typeFloat, t.Shape, t.data)
}

func (g *graph) constant(values ...int64) string {
	data, _ := binary.Append(nil, binary.LittleEndian, values) // a slice of fixed-size numbers
	return g.initializer(typeInt64, []int64{int64(len(values))}, data)
}

func (g *graph) initializer(element int64, shape []int64, data []byte) string {
	name := g.name()
	g.body = g.body.bytes(5, message{}.ints(1, shape...).ints(2, element).text(8, name).bytes(9, data))
	return name
}
