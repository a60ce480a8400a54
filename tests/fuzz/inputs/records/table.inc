static constexpr char BuiltinStringsStorage[] = "\0" "n\0" "f\0" "iiIii\0" "lut\0";
static constexpr llvm::StringTable BuiltinStrings = BuiltinStringsStorage;
Builtin::Info{Builtin::Info::StrOffsets{3 /* f */, 5, 1, 11}, HeaderDesc::NO_HEADER, ALL_LANGUAGES},
case NEON::BI__builtin_neon_f:
 ImmChecks.emplace_back(1, 7, 16, 128);
 break;
