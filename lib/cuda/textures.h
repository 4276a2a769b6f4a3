/* Reads from texture objects. Where there is no `tex`, lib/libc/texture.c gives the bits of one channel at a time. */
extern "C" unsigned __heddle_fetch_texture(const void *, unsigned index, unsigned channel);
extern "C" unsigned __heddle_sample_texture(const void *, unsigned axes, float x, float y, float z, unsigned channel);

template <class T> inline void __heddle_set_channel(T &channel, unsigned bits)
{
    static_assert(std::is_integral<T>::value && sizeof(T) <= 4,
            "a texture's channels are floats, or integers of up to 32 bits");
    channel = (T)bits;
}
inline void __heddle_set_channel(float &channel, unsigned bits) { channel = BITS(float, bits); }

template <class T, class = void> struct __heddle_channel { typedef T type; };
template <class T> struct __heddle_channel<T, std::void_t<decltype(T::x)>>
    { typedef std::remove_reference_t<decltype(T::x)> type; };

#define TEX(Word, kind, type, shape, coordinates, ...) \
    Word words[4]; \
    asm("tex." shape ".v4." #type coordinates \
        : "=" #kind(words[0]), "=" #kind(words[1]), "=" #kind(words[2]), "=" #kind(words[3]) \
            : "l"(texture), __VA_ARGS__); \
    __builtin_memcpy(bits, words, sizeof bits);
#define AT(type, list) "." #type " {%0, %1, %2, %3}, [%4, {" list "}];"

#define READER(name, parameters, arguments, call, place, instruction) \
    template <class T> inline T name(ULL texture, UNWRAP parameters) \
    { \
        typedef typename __heddle_channel<T>::type Channel; \
        unsigned bits[4], count = sizeof(T) / sizeof(Channel); \
        if (!__builtin_heddle_capability()) { \
            for (unsigned i = 0; i < count; i++) \
                bits[i] = call((const void *)texture, UNWRAP place, i); \
        } else if (std::is_floating_point<Channel>::value) { \
            APPLY(TEX, float, f, f32, UNWRAP instruction) \
        } else if (std::is_signed<Channel>::value) { \
            APPLY(TEX, int, r, s32, UNWRAP instruction) \
        } else { \
            APPLY(TEX, unsigned, r, u32, UNWRAP instruction) \
        } \
        T texel; \
        for (unsigned i = 0; i < count; i++) \
            __heddle_set_channel(((Channel *)&texel)[i], bits[i]); \
        return texel; \
    } \
    template <class T> inline void name(T *texel, ULL texture, UNWRAP parameters) \
        { *texel = name<T>(texture, UNWRAP arguments); }
#define APPLY(macro, ...) macro(__VA_ARGS__)

READER(tex1Dfetch, (int x), (x), __heddle_fetch_texture, (x), ("1d", AT(s32, "%5"), "r"(x)))
READER(tex2D, (float x, float y), (x, y), __heddle_sample_texture, (2, x, y, 0),
       ("2d", AT(f32, "%5, %6"), "f"(x), "f"(y)))
READER(tex3D, (float x, float y, float z), (x, y, z), __heddle_sample_texture, (3, x, y, z),
       ("3d", AT(f32, "%5, %6, %7, %7"), "f"(x), "f"(y), "f"(z)))

/* An array of one dimension is held as one row, whose middle is at 1/2 in either kind of coordinates. */
template <class T> inline T tex1D(ULL texture, float x) IS(tex2D<T>(texture, x, 0.5f))
template <class T> inline void tex1D(T *texel, ULL texture, float x) IS(tex2D(texel, texture, x, 0.5f))
