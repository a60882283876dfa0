using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using Foley;

namespace Tests
{
    // The binding agrees with foley.h. describe_header.py lists the header's facts, these tests list the
    // binding's in the same words, and a failure shows each line that only one of them has.
    internal static class HeaderTests
    {
        private const BindingFlags Fields = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

        // The public types that stand for one of the header's directly. Its other structs are in Foley.Interop.
        private static readonly Dictionary<Type, string> CNames = new Dictionary<Type, string>
        {
            [typeof(Clip)] = "foley_clip",
            [typeof(Voice)] = "foley_voice",
            [typeof(FalloffCurve)] = "foley_curve",
            [typeof(Zone)] = "foley_zone",
            [typeof(Vector3)] = "foley_vec3",
            [typeof(FalloffPoint)] = "foley_point",
            [typeof(VoiceMotion)] = "foley_motion",
            [typeof(ChannelGain)] = "foley_channel_gain",
            [typeof(FoleyResult)] = "foley_result",
            [typeof(AudioEventType)] = "foley_event_type",
            [typeof(EndReason)] = "foley_end_reason",
            [typeof(SoundFormat)] = "foley_format",
            [typeof(ClipState)] = "foley_clip_state",
            [typeof(WhenVirtual)] = "foley_virtual",
            [typeof(FadeShape)] = "foley_fade_shape",
            [typeof(DistanceModel)] = "foley_model",
            [typeof(Quantize)] = "foley_quantize",
            [typeof(VoiceState)] = "foley_voice_state",
            [typeof(VoiceProperty)] = "foley_property",
            [typeof(Scheduled)] = "foley_scheduled",
            [typeof(Hrtf)] = "foley_hrtf",
            [typeof(EffectType)] = "foley_effect_type",
            [typeof(Steal)] = "foley_steal",
        };

        // The fields that are no property of the same name, but are reached through arguments or other names.
        private static readonly Regex Indirect = new Regex(
            @"\.(size|reserved)$|^foley_(options\.(thread|socket)|generator\.(rate|channels|seconds|generate|" +
            @"release|user)|moment\.(at|sync|quantize)|data\.(path|bytes)|variations\.(count|clips)|effect\.count|" +
            @"parameter\.(name|value)|sound\.sends)$");

        private static readonly Assembly Binding = typeof(Audio).Assembly;

        private static Type Native => Binding.GetTypes().Single(type => type.Name == "Native");

        private static IEnumerable<Type> Structs => Binding.GetTypes()
            .Where(type => type.Name.StartsWith("foley_", StringComparison.Ordinal) && type.Name != "foley_sends")
            .Concat(CNames.Keys.Where(type => !type.IsEnum));

        // The public structs that hold one of the header's in their field `c`.
        private static IEnumerable<(Type Type, FieldInfo C)> Wrappers => Binding.GetExportedTypes()
            .SelectMany(type => type.GetFields(Fields).Where(field => field.Name == "c" && !field.FieldType.IsPointer)
                .Select(field => (type, field)));

        public static void FunctionsAreThoseOfTheHeader(Rig rig)
        {
            Compare("function", Native.GetMethods(BindingFlags.Public | BindingFlags.Static)
                .Select(function => Signature(function.Name, function)));
            Compare("callback", Native.GetNestedTypes()
                .Select(type => Signature(type.Name, type.GetMethods().Single(one => one.Name == "Invoke"))));
        }

        public static void EnumValuesAreThoseOfTheHeader(Rig rig)
        {
            var values = from type in Binding.GetExportedTypes()
                         from field in type.GetFields()
                         where field.IsLiteral && (type.IsEnum || field.FieldType == typeof(int))
                         let owner = type.IsEnum ? CName(type) : "constant"
                         select $"{owner}.{field.Name} = {field.GetRawConstantValue()}";
            Compare("value", values);
        }

        public static void LayoutsAreThoseOfTheHeader(Rig rig)
        {
            Compare("struct", Structs.Select(type => $"{CName(type)} of {Marshal.SizeOf(type)} bytes"));
            Compare("field", Structs.SelectMany(type => type.GetFields(Fields).Select(field =>
                $"{TypeOf(field)} {CName(type)}.{field.Name.ToLowerInvariant()} " +
                $"at {Marshal.OffsetOf(type, field.Name)}")));
            // The library reads and writes spans of these two in place.
            Type[] inPlace = { typeof(Emitter), typeof(SoundDevice) };
            foreach (var wrapper in Wrappers.Where(one => inPlace.Contains(one.Type)))
                Check.Equal(Marshal.SizeOf(wrapper.Type), Marshal.SizeOf(wrapper.C.FieldType));
        }

        public static void EveryFunctionIsCalledAndEveryMethodIsTested(Rig rig)
        {
            string binding = Sources("client-lib/csharp/Foley", "Native.cs"), tests = Sources("tests/csharp", "");
            Expect("The binding never calls", Native.GetMethods(BindingFlags.Public | BindingFlags.Static)
                .Select(function => function.Name).Where(name => !binding.Contains(name + "(")));
            Expect("No test uses", typeof(Audio).GetMethods().Where(method => method.DeclaringType == typeof(Audio))
                .Select(method => "Audio." + method.Name.Replace("get_", ""))
                .Where(name => !Regex.IsMatch(tests, $@"\b{Regex.Escape(name)}\b", RegexOptions.IgnoreCase)));
        }

        public static void EveryFieldHasAProperty(Rig rig)
        {
            var reached = Wrappers.SelectMany(wrapper => wrapper.Type.GetProperties()
                .Select(property => $"{wrapper.C.FieldType.Name}.{SnakeCase(property.Name)}")).ToList();
            Expect("No public property gives", Structs.Except(CNames.Keys)
                .SelectMany(type => type.GetFields().Select(field => $"{type.Name}.{field.Name}"))
                .Where(name => !Indirect.IsMatch(name) && !reached.Contains(name)));
        }

        public static void DefaultsAreThoseOfTheHeader(Rig rig)
        {
            var found = new Dictionary<string, double>();
            foreach (var wrapper in Wrappers)
            {
                object fresh = Activator.CreateInstance(wrapper.Type) ?? "";
                foreach (PropertyInfo property in wrapper.Type.GetProperties())
                {
                    string name = $"{wrapper.C.FieldType.Name}.{SnakeCase(property.Name)}";
                    AddNumbers(found, name, property.GetValue(fresh) ?? -1);
                }
            }
            var arguments = typeof(Audio).GetMethods().Where(method => Regex.IsMatch(method.Name, "Keyed|Generator"))
                .SelectMany(method => method.GetParameters()).Select(one => ("foley_generator", one))
                .Concat(typeof(Audio).GetConstructors()[0].GetParameters().Select(one => ("foley_options", one)))
                .Where(one => one.Item2.IsOptional && one.Item2.ParameterType.IsPrimitive)
                .ToLookup(one => $"{one.Item1}.{one.Item2.Name}", one => Convert.ToDouble(one.Item2.DefaultValue));
            Expect("The default differs from", Facts("default").Where(fact =>
            {
                string name = fact.Split(' ')[0];
                float wanted = float.Parse(fact.Split(' ')[1], CultureInfo.InvariantCulture);
                if (arguments.Contains(name))
                    return arguments[name].Any(value => (float)value != wanted);
                return found.TryGetValue(name, out double number) ? (float)number != wanted : !Indirect.IsMatch(name);
            }));
        }

        // A property that wrote its neighbour's field, or lost the other defaults, would pass the tests above.
        public static void EachPropertyChangesOnlyItsOwnField(Rig rig)
        {
            var examples = new object[] { 7, 7L, 7UL, 7f, 7.0, true, new Vector3(7, 8, 9) };
            foreach (var wrapper in Wrappers)
            {
                PropertyInfo[] all = wrapper.Type.GetProperties();
                foreach (PropertyInfo property in all.Where(one => one.GetSetMethod() != null))
                {
                    object fresh = Activator.CreateInstance(wrapper.Type) ?? "";
                    object changed = Activator.CreateInstance(wrapper.Type) ?? "";
                    Type type = Nullable.GetUnderlyingType(property.PropertyType) ?? property.PropertyType;
                    var value = type.IsEnum ? Enum.ToObject(type, 1) : examples.FirstOrDefault(type.IsInstanceOfType);
                    if (value == null)
                        continue;
                    property.SetValue(changed, value = Equals(value, property.GetValue(fresh)) ? false : value);
                    var field = wrapper.C.FieldType.GetField(SnakeCase(property.Name));
                    var stored = field?.GetValue(wrapper.C.GetValue(changed));
                    Check.That(Equals(stored, value) || Convert.ToDouble(stored) == Convert.ToDouble(value),
                        $"{wrapper.Type.Name}.{property.Name} does not set its field");
                    Expect($"Setting {wrapper.Type.Name}.{property.Name} gives a wrong", all
                        .Where(one => !Equals(one.GetValue(changed), one == property ? value : one.GetValue(fresh)))
                        .Select(one => one.Name));
                }
            }
        }

        private static void AddNumbers(Dictionary<string, double> numbers, string name, object value)
        {
            if (value is Vector3 vector)
            {
                numbers[name + ".x"] = vector.X;
                numbers[name + ".y"] = vector.Y;
                numbers[name + ".z"] = vector.Z;
            }
            else if (value is IConvertible && !(value is string))
            {
                numbers[name] = Convert.ToDouble(value);
            }
        }

        private static IEnumerable<string> Facts(string kind)
        {
            string[] facts = File.ReadAllLines("build/csharp/header.txt").Where(line => line.Split(' ')[0] == kind)
                .Select(line => line.Substring(kind.Length + 1)).ToArray();
            Check.That(facts.Length > 0, $"the header has no {kind}");
            return facts;
        }

        private static void Compare(string kind, IEnumerable<string> binding)
        {
            var header = Facts(kind).ToList();
            Expect($"The {kind}s differ", header.Except(binding).Select(fact => $"only foley.h has:     {fact}")
                .Concat(binding.Except(header).Select(fact => $"only the binding has: {fact}")));
        }

        private static void Expect(string complaint, IEnumerable<string> none) =>
            Check.That(!none.Any(), $"{complaint}:\n    {string.Join("\n    ", none)}\n");

        private static string Sources(string folder, string except) => string.Concat(
            Directory.GetFiles(folder, "*.cs", SearchOption.AllDirectories)
                .Where(path => Path.GetFileName(path) != except).Select(File.ReadAllText));

        private static string SnakeCase(string name) => Regex.Replace(name, "(?<=.)[A-Z]", "_$0").ToLowerInvariant();

        private static string CName(Type type) => CNames.TryGetValue(type, out var name) ? name : type.Name;

        // foley_open and foley_close are the two that have the connection as a bare pointer.
        private static string Signature(string name, MethodInfo function)
        {
            string signature = $"{TypeOf(function.ReturnType)} {name}(" + string.Join(", ",
                function.GetParameters().Select(one => $"{TypeOf(one.ParameterType)} {one.Name}")) + ")";
            return Regex.Replace(signature, "IntPtr(?= audio| foley_open)|Connection", "foley*");
        }

        private static string TypeOf(FieldInfo field)
        {
            var buffer = field.GetCustomAttribute<FixedBufferAttribute>();
            return buffer != null ? TypeOf(buffer.ElementType) + "[]" : TypeOf(field.FieldType);
        }

        private static string TypeOf(Type type)
        {
            if (type.IsPointer)
                return TypeOf(type.GetElementType() ?? type) + "*";
            if (type.IsEnum)
                return TypeOf(Enum.GetUnderlyingType(type));
            switch (type.Name)
            {
                case "Int32": return "int";
                case "UInt32": return "uint";
                case "Int64": return "long";
                case "UInt64": return "ulong";
                case "Single": return "float";
                case "foley_sends": return "foley_send[]";
                case "Double": case "Byte": case "Void": return type.Name.ToLowerInvariant();
                default: return CName(type);
            }
        }
    }
}
