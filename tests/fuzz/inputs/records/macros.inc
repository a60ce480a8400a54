#define B "b"
#define A "a|" B
#ifdef GET_NEON_BUILTINS
TARGET_BUILTIN(f, "V8ScvC*Iii", "n", A)
LANGBUILTIN(g, "iIi", "", ALL_LANGUAGES) // a comment
TARGET_HEADER_BUILTIN(h, "v", "nh", INTRIN_H, ALL_LANGUAGES, "")
#endif
case NEON::BIf: mask = 0x70007ULL; PtrArgNum = 0; HasConstPtr = true; break;
case NEON::BIf: i = 1; l = 1; u = RFT(TV, false, true); break;
case NEON::BIg: i = 0; u = 7; break;
