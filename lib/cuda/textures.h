/* Reads from texture objects. lib/libc/texture.c gives the bits of one channel at a time. */
extern "C" unsigned __heddle_fetch_texture(const void *, unsigned index, unsigned channel);
extern "C" unsigned __heddle_sample_texture(const void *, unsigned axes, float x, float y, float z, unsigned channel);

template <class T> inline void __heddle_set_channel(T &channel, unsigned bits)
{
    static_assert(std::is_integral<T>::value && sizeof(T) <= 4, "a texture's channels are floats, or integers of up to 32 bits");
    channel = (T)bits;
}
inline void __heddle_set_channel(float &channel, unsigned bits) { channel = BITS(float, bits); }

template <class T, class = void> struct __heddle_channel { typedef T type; };
template <class T> struct __heddle_channel<T, std::void_t<decltype(T::x)>> { typedef std::remove_reference_t<decltype(T::x)> type; };

#define READER(name, call, arguments, ...) \
    template <class T> inline T name(ULL texture, __VA_ARGS__) \
    { \
        typedef typename __heddle_channel<T>::type Channel; \
        T texel; \
        for (unsigned i = 0; i < sizeof(T) / sizeof(Channel); i++) \
            __heddle_set_channel(((Channel *)&texel)[i], call((const void *)texture, UNWRAP arguments, i)); \
        return texel; \
    } \
    template <class T> inline void name(T *texel, ULL texture, __VA_ARGS__)
#define FETCH(name, ...) { *texel = name<T>(texture, __VA_ARGS__); }
READER(tex1Dfetch, __heddle_fetch_texture, (x), int x) FETCH(tex1Dfetch, x)
READER(tex1D, __heddle_sample_texture, (1, x, 0, 0), float x) FETCH(tex1D, x)
READER(tex2D, __heddle_sample_texture, (2, x, y, 0), float x, float y) FETCH(tex2D, x, y)
READER(tex3D, __heddle_sample_texture, (3, x, y, z), float x, float y, float z) FETCH(tex3D, x, y, z)
