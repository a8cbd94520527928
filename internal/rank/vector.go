package rank

import (
	"encoding/binary"
	"math"
)

// Vector is an embedding of length one.
type Vector []float32

// Unit scales an embedding to length one. One with no direction gives nil.
func Unit(embedding []float32) Vector {
	var squares float64
	for _, x := range embedding {
		squares += float64(x) * float64(x)
	}
	if squares == 0 || math.IsNaN(squares) || math.IsInf(squares, 0) {
		return nil
	}
	v, length := make(Vector, len(embedding)), math.Sqrt(squares)
	for i, x := range embedding {
		v[i] = float32(float64(x) / length)
	}
	return v
}

// Similarity is the cosine between two vectors, or [Unknown] if they do not compare.
func (v Vector) Similarity(w Vector) float64 {
	if len(v) == 0 || len(v) != len(w) {
		return Unknown
	}
	// Four sums, so that each addition need not wait for the last.
	var a, b, c, d float32
	for ; len(v) >= 4 && len(w) >= 4; v, w = v[4:], w[4:] {
		a, b, c, d = a+v[0]*w[0], b+v[1]*w[1], c+v[2]*w[2], d+v[3]*w[3]
	}
	for i, x := range v {
		a += x * w[i]
	}
	return float64(a + b + c + d)
}

// Bytes is the vector as it is stored.
func (v Vector) Bytes() []byte {
	stored := make([]byte, 0, 4*len(v))
	for _, x := range v {
		stored = binary.LittleEndian.AppendUint32(stored, math.Float32bits(x))
	}
	return stored
}

// VectorFrom reverses [Vector.Bytes].
func VectorFrom(stored []byte) Vector {
	v := make(Vector, len(stored)/4)
	for i := range v {
		v[i] = math.Float32frombits(binary.LittleEndian.Uint32(stored[4*i:]))
	}
	return v
}
