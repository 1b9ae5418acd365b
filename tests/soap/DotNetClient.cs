// Calls all 22 operations through the proxies that Mono's wsdl generates, and prints what it reads.
// It casts each cell, as Terrarium does.
//
//     mono client.exe URL Soap|Soap12
using System;
using System.Collections.Generic;
using System.Data;
using System.Linq;
using System.Web.Services.Protocols;

static class DotNetClient
{
    const string Version = "2.0.50727.2";
    const string Plant = "Grünling & Co";
    static readonly Guid Peer = new Guid("6f1c0e0a-5b1d-4c57-9d0e-3a1f6b7c8d90");
    static string[] arguments;

    static T Service<T>(string path) where T : SoapHttpClientProtocol, new()
    {
        var soap = arguments[1] == "Soap12" ? SoapProtocolVersion.Soap12 : SoapProtocolVersion.Soap11;
        return new T { Url = arguments[0] + "/" + path + ".asmx", SoapVersion = soap, Proxy = new System.Net.WebProxy() };
    }

    static DataSet OneRow(string name, Dictionary<string, object> cells)
    {
        var data = new DataSet();
        var table = data.Tables.Add(name);
        foreach (var cell in cells) table.Columns.Add(cell.Key, cell.Value.GetType());
        table.Rows.Add(cells.Values.ToArray());
        return data;
    }

    static string Rows(DataSet data, string table, Func<DataRow, object[]> read) =>
        string.Join("|", data.Tables[table].Rows.Cast<DataRow>().SelectMany(read));

    static object[] Cells(params object[] values) => values;
    static string Clock(object time) => ((DateTime)time).ToUniversalTime().ToString("HH:mm");
    static string Hex(byte[] bytes) => string.Concat(bytes.Select(value => value.ToString("x2")));
    static void Say(params object[] values) => Console.WriteLine(string.Join("|", values));

    static void Discover()
    {
        var discovery = Service<discoverydb.PeerDiscoveryService>("Discovery/DiscoveryDB");
        Say("ValidatePeer", discovery.ValidatePeer());
        Say("RegisterUser", discovery.RegisterUser("player@example.org"));
        DataSet peers;
        int count;
        var result = discovery.RegisterMyPeerGetCountAndPeerList(Version, "EcoSystem", Peer, out peers, out count);
        Say("RegisterMyPeerGetCountAndPeerList", result, count, Rows(peers, "Peers", row => Cells((string)row["IPAddress"], Clock(row["Lease"]))));
        Say("GetNumPeers", discovery.GetNumPeers(Version, "ecosystem"));
        Say("GetTotalNumPeers", discovery.GetTotalNumPeers());
        string message;
        Say("IsVersionDisabled", discovery.IsVersionDisabled("1.0.0.0", out message), message);
    }

    static void Play()
    {
        var species = Service<addspecies.SpeciesService>("Species/AddSpecies");
        Say("Add", species.Add(Plant, Version, "Plant", "Ash", "ash@example.org", "Gruenling, Version=1.0.0.0", new byte[] { 1, 2, 255 }));
        var history = OneRow("History", new Dictionary<string, object> { { "TickNumber", 7 }, { "SpeciesName", Plant }, { "Population", 41 }, { "BirthCount", 5 } });
        Say("ReportPopulation", Service<reportpopulation.ReportingService>("Reporting/ReportPopulation").ReportPopulation(history, Peer, 7));
        Say("GetAllSpecies", Rows(species.GetAllSpecies(Version, "All"), "Table",
            row => Cells((string)row["Name"], (string)row["Type"], (string)row["Author"], (byte)row["Extinct"], (bool)row["BlackListed"])));
        Say("GetExtinctSpecies", Rows(species.GetExtinctSpecies(Version, "All"), "Table", row => Cells((string)row["Name"], Clock(row["DateAdded"]))));
        Say("GetSpeciesAssembly", Hex(species.GetSpeciesAssembly(Plant, Version)));
        Say("ReintroduceSpecies", Hex(species.ReintroduceSpecies("Dodo", Version, Peer)), species.ReintroduceSpecies("Dodo", Version, Peer) == null);
        Say("GetBlacklistedSpecies", string.Join("|", species.GetBlacklistedSpecies()));
    }

    static void Read()
    {
        var charts = Service<chartservice.ChartService>("Charts/ChartService");
        var listed = charts.GetSpeciesList();
        Say("GetSpeciesList", Rows(listed, "Species", row => Cells((string)row["SpeciesName"], (int)row["Population"])),
            Rows(listed, "Versions", row => Cells((string)row["VERSION"])));
        Say("GrabLatestSpeciesData", Rows(charts.GrabLatestSpeciesData(Plant), "Species", row => Cells((int)row["Population"], (int)row["BirthCount"])));
        Say("GetTopAnimals", Rows(charts.GetTopAnimals(Version, chartservice.OrganismType.Plant, 0), "Species",
            row => Cells((string)row["Name"], (string)row["AuthorName"], (int)row["Population"])));

        var messages = Service<messaging.Messaging>("Messaging/Messaging");
        Say("GetWelcomeMessage", messages.GetWelcomeMessage());
        Say("GetMessageOfTheDay", messages.GetMessageOfTheDay());
        Say("GetLatestVersion", new Version(messages.GetLatestVersion()));
    }

    static void Complain()
    {
        Service<watson.WatsonService>("Watson/Watson").ReportError(
            OneRow("Watson", new Dictionary<string, object> { { "ErrorLog", "It <broke>" }, { "MachineName", "private" } }));
        Say("ReportError");
        Service<bugservice.BugService>("BugReporting/BugService").ReportBug(new bugservice.Bug { Title = "Teleporter sticks", Alias = "private" });
        Say("ReportBug");
        Service<usageservice.UsageService>("Reporting/UsageService").ReportUsage(
            new usageservice.UsageData { Alias = "private", Domain = "private", MachineName = "private", UsageMinutes = 60, TickTime = DateTime.Now });
        Say("ReportUsage");
    }

    static void Main(string[] given)
    {
        arguments = given;
        Console.OutputEncoding = new System.Text.UTF8Encoding(false);
        Discover();
        Play();
        Read();
        Complain();
    }
}
